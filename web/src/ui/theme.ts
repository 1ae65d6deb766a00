// Colours live here and not in the style sheets, because a saved chart needs their values.
// The hues are based on Okabe and Ito's, which stay apart under each kind of colour blindness.

const light = {
  page: '#f4f5f7',
  card: '#ffffff',
  ink: '#17202b',
  muted: '#586474',
  line: '#dde1e7',
  track: '#eceff3',
  marked: '#e4f0f9',
  caution: '#fdf3df',
  step: '#b5cfe3',
  blue: '#0072b2',
  vermilion: '#c25400',
  green: '#008a64',
  orange: '#e69f00',
  pink: '#cc79a7',
  sky: '#56b4e9',
  indigo: '#4a3a9c',
  grey: '#9aa4b1',
};

export type Palette = typeof light;
export type Colour = keyof Palette;

const dark: Palette = {
  page: '#0f1318',
  card: '#181e26',
  ink: '#e6eaf0',
  muted: '#9ba7b6',
  line: '#2d3642',
  track: '#262e39',
  marked: '#1b3145',
  caution: '#332a15',
  step: '#35526d',
  blue: '#4aa3e8',
  vermilion: '#f0823c',
  green: '#2fbf96',
  orange: '#edb93c',
  pink: '#dd94bd',
  sky: '#a3dcf7',
  indigo: '#9384e6',
  grey: '#687484',
};

export const paperPalette = light;
export const font = "Inter, system-ui, 'Segoe UI', Helvetica, Arial, sans-serif";

const seriesColours: Colour[] = ['blue', 'vermilion', 'green', 'pink', 'orange', 'sky', 'indigo'];

export function seriesColour(index: number): Colour {
  return seriesColours[index % seriesColours.length];
}

/** A colour of text that can be read on this fill. */
export function inkOn(fill: Colour, colours: Palette): Colour {
  const cardShows =
    colours === dark ? fill !== 'grey' && fill !== 'step' : fill === 'green' || fill === 'indigo';
  return cardShows ? 'card' : 'ink';
}

let current = light;
const listeners: (() => void)[] = [];

export function palette(): Palette {
  return current;
}

export function onThemeChange(listener: () => void): void {
  listeners.push(listener);
}

function use(next: Palette): void {
  current = next;
  const root = document.documentElement;
  root.dataset.theme = next === dark ? 'dark' : 'light';
  for (const [name, value] of Object.entries(next)) root.style.setProperty(`--${name}`, value);
  root.style.setProperty('--font', font);
  for (const listener of listeners) listener();
}

export function toggleTheme(): void {
  use(current === dark ? light : dark);
}

export function startTheme(): void {
  const system = matchMedia('screen and (prefers-color-scheme: dark)');
  const follow = (): void => use(system.matches ? dark : light);
  system.addEventListener('change', follow);
  follow();
}
