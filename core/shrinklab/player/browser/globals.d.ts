interface Window {
  vegaEmbed(place: HTMLElement, spec: object, options: object): Promise<{ view: any; vgSpec: any }>
}

/** The style sheets, which assets.py puts before the code. */
declare const STYLE: string
