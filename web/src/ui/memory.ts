// What the page calls device memory. HBM is a kind of DRAM, so a mix of devices has DRAM.

let word = 'HBM';

export function nameMemory(ofDevices: string[]): void {
  word = ofDevices.every((each) => each === 'HBM') ? 'HBM' : 'DRAM';
}

export function memory(): string {
  return word;
}

/** For memroof's own sentences that were written with no device in mind. A path in them is left alone. */
export function worded(text: string): string {
  return text.replace(/(?<![^\s(])HBM(?![\w/]|\.\w)/g, word);
}
