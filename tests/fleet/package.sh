#!/usr/bin/env bash
# The .deb, unpacked elsewhere, runs a campaign for an ordinary user in a folder with a space in its name.
# shellcheck source=tests/fleet/common.sh
source "$(dirname "$0")/common.sh"
require cpack dpkg-deb dpkg-shlibdeps file jq setpriv llc-19

cpack --config "$build_folder/CPackConfig.cmake" -B "$scratch/package"
package=("$scratch"/package/convfuzz_*.deb)
dependencies=$(dpkg-deb --field "${package[0]}" Depends)
for library in libfmt libonnx libprotobuf libssl libzydis; do
  [[ $dependencies == *$library* ]] || fail "$library is not among the dependencies: $dependencies"
done

home="$scratch/my files"
mkdir "$home"
dpkg-deb --extract "${package[0]}" "$home/moved here"
[[ -z $(find "$home" -type l) ]] || fail "the package has links, which may lead back to the checkout"
if grep -rlF "$source_folder/" "$home/moved here/usr/"{bin,lib}; then fail "those files name the checkout"; fi
while IFS=: read -r page link; do
  [[ -e $(dirname "$page")/$link ]] || fail "$page links to $link, which is not in the package"
done < <(grep -roP --include='*.md' '\]\(\K[^:#)]+(?=[#)])' "$home/moved here/usr/share/doc")
as_user=(env -i "HOME=$home" PATH=/usr/bin:/bin)
if ((EUID == 0)); then
  chmod 755 "$scratch"
  chown nobody "$home"
  as_user=(setpriv --reuid=nobody --regid=nogroup --clear-groups "${as_user[@]}")
fi

cd "$home"
installed=("${as_user[@]}" "moved here/usr/bin/convfuzz")
"${installed[@]}" check "moved here/usr/lib/convfuzz/corpus/seeds/tvm_7799.json" --llvm 19
completes "${installed[@]}" fuzz --llvm 19 --cases 60 --time 40s --seed 1 -j 1 --out "my store" --json >"$scratch/result.json"
jq -e '.cases > 0 and .executed > 0 and .blocks > 0 and .invalid == 0' "$scratch/result.json" || fail "$(<"$scratch/result.json")"
