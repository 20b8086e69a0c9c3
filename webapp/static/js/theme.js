// Not a module: it must run before the first paint, or the page flashes in the other theme.
if (localStorage.getItem("theme")) document.documentElement.dataset.theme = localStorage.getItem("theme");
