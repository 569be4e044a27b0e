// MobileGym's page as an accessibility service would see it: roles, names, states and bounds.
// It returns the app in front and its windows. The marks that say what a control does are not read.
() => {
  const SCREEN = [0, 0, innerWidth, innerHeight];
  const BY_ROLE = {
    button: "Button", link: "Button", menuitem: "Button", option: "Button", tab: "Tab",
    switch: "Switch", checkbox: "CheckBox", radio: "RadioButton", slider: "SeekBar",
    textbox: "EditText", searchbox: "EditText", combobox: "Spinner", img: "ImageView",
  };
  const BY_TAG = {
    BUTTON: "Button", A: "Button", SUMMARY: "Button", SELECT: "Spinner", TEXTAREA: "EditText",
    IMG: "ImageView", svg: "ImageView", CANVAS: "SurfaceView", VIDEO: "SurfaceView",
    IFRAME: "WebView",
  };
  const BY_INPUT = {
    checkbox: "CheckBox", radio: "RadioButton", range: "SeekBar", button: "Button", submit: "Button",
  };
  const PASSIVE = ["", "ImageView", "SurfaceView", "WebView"];

  const boxOf = (r) => [r.left, r.top, r.right, r.bottom];
  const cut = (a, b) => [0, 1, 2, 3].map((i) => (i < 2 ? Math.max : Math.min)(a[i], b[i]));
  const around = (boxes) =>
    [0, 1, 2, 3].map((i) => (i < 2 ? Math.min : Math.max)(...boxes.map((box) => box[i])));
  const isEmpty = (box) => box[2] - box[0] < 1 || box[3] - box[1] < 1;
  const tidy = (text) => (text ?? "").replace(/\s+/g, " ").trim();
  const aria = (element, name) => element.getAttribute("aria-" + name);

  const gestureBar = document.querySelector("[data-gesture-bar]");
  const keyboard = document.querySelector("[data-keyboard]");
  const holdsApp = (element) =>
    element.id.startsWith("activity-container-") || element.querySelector("[data-launcher]");
  const system = [...(gestureBar?.parentElement.children ?? [])].filter((e) => !holdsApp(e));

  // The system's strips along the edges catch swipes, and hide nothing.
  const isCatcher = (element) => system.includes(element) && !element.innerText;

  function shows(element, [left, top, right, bottom], style) {
    if (system.some((layer) => layer.contains(element))) return true;
    const near = style.pointerEvents === "none" ? element.parentElement : element;
    return [[0.5, 0.5], [0.15, 0.15], [0.85, 0.85], [0.15, 0.85], [0.85, 0.15]].some(([x, y]) => {
      const point = [left + x * (right - left), top + y * (bottom - top)];
      const hit = document.elementsFromPoint(...point).find((each) => !isCatcher(each));
      return !hit || near.contains(hit) || hit.contains(element);
    });
  }

  function kindOf(element) {
    if (element.tagName === "INPUT") return BY_INPUT[element.type] ?? "EditText";
    if (element.contentEditable === "true") return "EditText";
    return BY_ROLE[element.getAttribute("role")] ?? BY_TAG[element.tagName] ?? "";
  }

  function describe(element, kind, style) {
    const checked = aria(element, "checked") ?? aria(element, "pressed");
    const isBox = element.tagName === "INPUT" && ["checkbox", "radio"].includes(element.type);
    const scrolls = (overflow, spare) => /auto|scroll/.test(overflow) && spare > 2;
    const down = scrolls(style.overflowY, element.scrollHeight - element.clientHeight);
    const across = scrolls(style.overflowX, element.scrollWidth - element.clientWidth);
    const listens = element.onclick || (style.cursor === "pointer" &&
      getComputedStyle(element.parentElement).cursor !== "pointer");
    const password = element.type === "password";
    const value = kind === "EditText" || kind === "SeekBar" ? element.value ?? element.innerText : "";
    return {
      class_name: kind || (down ? "ScrollView" : across ? "HorizontalScrollView" : "View"),
      text: password ? "•".repeat(value.length) : value,
      description: tidy(aria(element, "label") || element.alt || element.getAttribute("title")),
      hint: element.placeholder ?? "",
      clickable: Boolean(listens) || !PASSIVE.includes(kind),
      checkable: isBox || checked !== null,
      checked: isBox ? element.checked : checked === "true",
      selected: [aria(element, "selected"), aria(element, "current")].some((x) => x && x !== "false"),
      scrollable: !kind && (down || across),
      focused: element === document.activeElement && kind === "EditText",
      password,
      enabled: !element.disabled && aria(element, "disabled") !== "true",
    };
  }

  // Neighbouring text nodes are one run of text: a template makes several.
  function textOf(run, element, clip, style) {
    const text = tidy(run.map((each) => each.data).join(""));
    if (!text) return [];
    const range = document.createRange();
    range.setStartBefore(run[0]);
    range.setEndAfter(run.at(-1));
    const bounds = cut(boxOf(range.getBoundingClientRect()), clip);
    return isEmpty(bounds) || !shows(element, bounds, style)
      ? []
      : [{ class_name: "TextView", text, bounds, children: [] }];
  }

  function childrenOf(element, clip, style, skipped) {
    const found = [];
    let run = [];
    for (const child of [...element.childNodes, null]) {
      if (child?.nodeType === Node.TEXT_NODE) run.push(child);
      else if (child?.nodeType !== Node.COMMENT_NODE) {
        found.push(...textOf(run, element, clip, style));
        run = [];
        if (child && !skipped.includes(child)) found.push(...read(child, clip, skipped));
      }
    }
    return found;
  }

  function read(element, clip, skipped = []) {
    const style = getComputedStyle(element);
    const hidden = style.display === "none" || style.visibility === "hidden" || style.opacity === "0";
    if (hidden || aria(element, "hidden") === "true") return [];
    if (style.position === "fixed") clip = SCREEN;
    const whole = boxOf(element.getBoundingClientRect());
    const bounds = cut(whole, clip);
    // A row that is scrolled away takes all that it holds with it. A strip that slides does not.
    if (isEmpty(bounds) && !isEmpty(whole) && style.transform === "none") return [];
    const kind = kindOf(element);
    const node = { ...describe(element, kind, style), bounds };
    const isLeaf = ["EditText", "SeekBar", "Spinner"].includes(kind) || element.tagName === "svg";
    const inner = style.overflow === "visible" ? clip : bounds;
    node.children = isLeaf ? [] : childrenOf(element, inner, style, skipped);
    const matters = kind || node.clickable || node.checkable || node.scrollable || node.description;
    node.drawing_order = style.position === "static" ? 0 : Math.max(0, parseInt(style.zIndex) || 0);
    if (isEmpty(bounds) || (!matters && node.children.length < 2)) {
      // What it holds takes its place, and so its place in the order of drawing.
      for (const child of node.children) child.drawing_order = node.drawing_order || child.drawing_order;
      return node.children;
    }
    return node.children.length || shows(element, bounds, style) ? [node] : [];
  }

  const app = window.__OS__.getState();
  const page = childrenOf(document.body, SCREEN, getComputedStyle(document.body), system);
  const windows = [{ kind: "app", bounds: SCREEN, children: page }];
  for (const element of system) {
    const children = read(element, SCREEN);
    const bounds = cut(boxOf(element.getBoundingClientRect()), SCREEN);
    if (element === gestureBar) windows.push({ kind: "system", bounds, children: [] });
    else if (children.length && element.innerText) {
      const kind = element.contains(keyboard) ? "keyboard" : "system";
      windows.push({ kind, bounds: around(children.map((each) => each.bounds)), children });
    }
  }
  const inFront = app.isLauncherVisible || app.isRecentsVisible ? null : app.activeAppId;
  return JSON.stringify({ app: inFront, windows });
}
