"use strict";
{
  // Laying out ten thousand rows takes seconds, so they are shown a page at a time.
  const pageSize = 200;
  const findings = [...document.querySelectorAll(".finding")];
  const [filters, arch, verdict, search, hideKnown, shown, more] =
      ["filters", "arch", "verdict", "search", "hide-known", "shown", "more"].map((id) => document.getElementById(id));
  let limit = pageSize;

  const matches = (finding) =>
      !(hideKnown.checked && "known" in finding.dataset) &&
      (!arch.value || finding.dataset.arch === arch.value) &&
      (!verdict.value || finding.dataset.verdicts.split(" ").includes(verdict.value)) &&
      (!search.value || finding.textContent.toLowerCase().includes(search.value.toLowerCase()));

  const update = () => {
    let count = 0;
    for (const finding of findings) finding.hidden = !(matches(finding) && ++count <= limit);
    shown.textContent = `${Math.min(count, limit)} shown, ${count} of ${findings.length} match`;
    more.hidden = count <= limit;
  };

  const openLinked = () => {
    const linked = findings.find((finding) => `#${finding.id}` === location.hash);
    if (!linked) return;
    linked.hidden = false;
    linked.open = true;
    linked.scrollIntoView();
  };

  filters.addEventListener("input", () => {
    limit = pageSize;
    update();
  });
  more.addEventListener("click", () => {
    limit += pageSize;
    update();
  });
  addEventListener("hashchange", openLinked);
  filters.hidden = false;
  update();
  openLinked();
}
