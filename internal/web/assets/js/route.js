// The view is named by the address's fragment: #/project/ID/TAB?filter=value

export function current() {
  const at = (location.hash + "?").indexOf("?");
  const [section = "", id, tab = ""] = location.hash.slice(2, at).split("/");
  return { section, id, tab, query: Object.fromEntries(new URLSearchParams(location.hash.slice(at))) };
}

export function href(path, query = {}) {
  const search = String(new URLSearchParams(Object.entries(query).filter(([, value]) => value)));
  return `#/${path}${search && "?" + search}`;
}

export const projectHref = (id, tab = "", query) => href(`project/${id}${tab && "/" + tab}`, query);

// Records a view's filters in the address, without opening the view again.
export const remember = (address) => history.replaceState(null, "", address);
