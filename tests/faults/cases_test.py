"""The cases of the GPU check `faults`, on PoCL and on the stand-in for CUDA."""

import unittest
from dataclasses import replace

from stages import MEMROOF, SAMPLES, STANDIN, Trials, with_variables

import faults
from rig import Rig


class Cases(Trials):
    def test_on_pocl(self):
        rig = Rig(MEMROOF, self.folder, pairs=1)
        faults.judge_all(rig, [(self.pocl(), case) for case in faults.CASES])
        self.assertEqual(rig.missed, [])

    def test_on_the_stand_in_as_on_a_gpu(self):
        stage = with_variables(self.cuda(), STANDIN_RECORDING=SAMPLES)
        rig = Rig(MEMROOF, self.folder, pairs=1, other_cuptis=[STANDIN / "libcuda.so.1"])
        faults.unharmed(rig, stage)
        self.assertEqual(rig.missed, [])

    def test_a_miss_says_what_went_wrong(self):
        # Under memroof, this program prints more, ends otherwise and does less.
        script = 'if [ "$MEMROOF_SPOOL" ]; then echo seen; "$0" work:2; exit 9; fi; "$0" "$@"'
        stage = self.either()
        stage = replace(stage, program=["sh", "-c", script, *stage.program])
        complaints = stage.judge(replace(faults.CASES[1], warning="records-dropped"))
        for words in ("status is 9", "+seen", "holds 2 pieces", "expected records-dropped"):
            self.assertIn(words, complaints)


if __name__ == "__main__":
    unittest.main()
