// The analysis, and the one choice that all its views follow: a kernel, and with it a device.

import type { Analysis, DeviceExtras, Extras, Kernel, SourceFile } from '../schema/analysis';
import { addressed, onAddressChange, remember } from '../ui/address';
import type { Colour } from '../ui/theme';

/** The kernels that take most time have a colour of their own, the same on every device. */
export const kernelColours: Colour[] = ['green', 'orange', 'indigo', 'pink', 'sky'];

/** Whether all its launches lie outside the main loop. */
export function isSetUp(kernel: Kernel): boolean {
  return kernel.sizes.length > 0 && kernel.sizes.every((size) => size.set_up);
}

export class Report {
  kernel: Kernel | undefined;
  deviceId: number;
  /** Those that did any of the selected work; failing that, those that were sampled. */
  readonly deviceIds: number[];
  readonly colouredNames: string[];
  private readonly listeners: (() => void)[] = [];

  constructor(
    readonly json: Analysis,
    readonly extras: Extras,
  ) {
    const used = json.devices.filter(({ id }) => extras.devices[id].used);
    this.deviceIds = (used.length > 0 ? used : json.devices.filter(({ hbm }) => hbm)).map(
      ({ id }) => id,
    );
    [this.kernel, this.deviceId] = this.addressedChoice();
    const inLoopFirst = [...json.kernels].sort((a, b) => Number(isSetUp(a)) - Number(isSetUp(b)));
    const names = new Set(inLoopFirst.map(({ name }) => name));
    this.colouredNames = [...names].slice(0, kernelColours.length);
    onAddressChange(() => this.change(...this.addressedChoice()));
  }

  get severalDevices(): boolean {
    return this.deviceIds.length > 1;
  }

  get device(): DeviceExtras | undefined {
    return this.extras.devices.at(this.deviceId);
  }

  /** Calls it now, and after each choice. */
  follow(listener: () => void): void {
    this.listeners.push(listener);
    listener();
  }

  choose(kernel: Kernel | undefined): void {
    if (!kernel) return;
    remember({ kernel: kernel.id, gpu: undefined });
    this.change(kernel, kernel.device);
  }

  /** Keeps to the kernel's name, if that device ran it too. */
  chooseDevice(id: number): void {
    if (id === this.deviceId) return;
    const there = this.json.kernels.filter(({ device }) => device === id);
    const kernel = there.find(({ name }) => name === this.kernel?.name) ?? there.at(0);
    if (kernel) return this.choose(kernel);
    remember({ kernel: undefined, gpu: id });
    this.change(undefined, id);
  }

  /** How many steps the figures of a device's main loop are of, if it has one. */
  loopSteps(device = this.deviceId): number | undefined {
    const position = this.json.devices.at(device)?.verdict.step;
    return position == null ? undefined : this.json.steps[position].loop_steps;
  }

  nameOf(kernel: Kernel): string {
    return this.extras.kernels[kernel.id].short_name;
  }

  nameWithDevice(kernel: Kernel): string {
    return this.nameOf(kernel) + (this.severalDevices ? ` on GPU ${kernel.device}` : '');
  }

  colourOf(kernel: Kernel): Colour {
    return kernelColours[this.colouredNames.indexOf(kernel.name)] ?? 'grey';
  }

  /** Without a loop a saving is of all calls, and must not pass for that of one. */
  scoped(lead: string, device: number): string {
    const isTotal = lead.startsWith('Save') && this.loopSteps(device) === undefined;
    return isTotal ? lead.replace(/\.$/, ' over the whole run.') : lead;
  }

  sourceOf(file: string | null): SourceFile | undefined {
    return this.extras.source.find((each) => each.file === file);
  }

  // Where the address has none, it is the longest kernel of the main loop.
  private addressedChoice(): [Kernel | undefined, number] {
    const gpu = this.deviceIds.find((id) => id === addressed('gpu'));
    const kernels = this.json.kernels.filter(({ device }) => device === (gpu ?? device));
    const id = addressed('kernel');
    const kernel =
      kernels.find((each) => each.id === id) ??
      kernels.find((each) => !isSetUp(each)) ??
      kernels.at(0);
    return [kernel, kernel?.device ?? gpu ?? this.deviceIds.at(0) ?? 0];
  }

  private change(kernel: Kernel | undefined, deviceId: number): void {
    if (kernel === this.kernel && deviceId === this.deviceId) return;
    this.kernel = kernel;
    this.deviceId = deviceId;
    for (const listener of this.listeners) listener();
  }
}
