// What the other scripts share, and the warning on a page gone stale. Every page but the comparison reads without them.
"use strict";
const matchweek = (() => {
  // On a phone the tabs scroll sideways, and this page's, or the one with the focus, may be out of sight.
  const centre = (tab) => tab.parentNode.scrollTo({ left: tab.offsetLeft - (tab.parentNode.clientWidth - tab.offsetWidth) / 2 });
  for (const tab of document.querySelectorAll(".masthead nav a")) {
    if (tab.hasAttribute("aria-current")) centre(tab);
    tab.addEventListener("focus", () => tab.matches(":focus-visible") && centre(tab));
  }

  // An undated page asks for fresh data once a day.
  const { root, top = root, version = new Date().toISOString().slice(0, 10) } = document.documentElement.dataset;

  // A new element. Children that are strings become text, so a club's name is never read as HTML.
  const element = (tag, attributes = {}, ...children) => {
    const isSvg = ["svg", "g", "line", "path", "text", "circle"].includes(tag);
    const made = isSvg ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
    for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
    made.append(...children.filter(Boolean));
    return made;
  };

  // A promise of the data in a file of lookup/. The file is a script that calls `receive`, which works from a disk too.
  const received = new Map();
  const requests = new Map();
  const load = (name, asOf = version) => {
    if (!requests.has(name)) {
      const folder = ["clubs", "summaries"].includes(name) ? root : top; // the other files have no words
      const script = element("script", { src: `${folder}lookup/${name}.js?${asOf}` });
      requests.set(name, new Promise((resolve, reject) => {
        script.onload = script.onerror = () => {
          if (received.has(name)) return resolve(received.get(name));
          requests.delete(name); // so that the reader can try again
          reject(new Error(`lookup/${name}.js did not load`));
        };
      }));
      document.head.append(script);
    }
    return requests.get(name);
  };

  // Pages change only with the news. A running daemon notes each day which version of them is still right.
  const STALE_MS = 2 * 24 * 3600 * 1000;
  const isRecent = (instant) => Date.now() - Date.parse(instant) < STALE_MS;
  const notice = document.querySelector("[data-rendered]");
  if (notice && !isRecent(notice.dataset.rendered)) {
    load("checked", Date.now()).catch(() => ({})).then((checked) => {
      notice.hidden = checked.version === version && isRecent(checked.at);
    });
  }

  return { root, element, load, receive: (name, data) => received.set(name, data) };
})();
