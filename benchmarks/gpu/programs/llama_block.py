"""Records a block of llama.py's steps from inside its process, after the GPU has been used.

usage: python llama_block.py train PROFILE
"""

import sys

from llama import ms_a_step, step, steps

import memroof

with memroof.record() as earlier:
    ms_a_step(step, 5)
with memroof.record(sys.argv[2], force=True) as run:
    ms_a_step(step, steps)
print(run.report)
