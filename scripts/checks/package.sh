# shellcheck shell=bash disable=SC2154 # lib.sh sets the variables
# The installed program. `package` and `clone` need root and debootstrap, as `fresh_machine` does.

# has_its_files PREFIX
has_its_files() {
  local file
  for file in bin/headroom share/{man/man1/headroom.1.gz,bash-completion/completions/headroom} \
    share/{zsh/vendor-completions/_headroom,headroom/report.schema.json,doc/headroom/README.md}; do
    [[ -s $1/$file ]] || { echo "$1/$file is missing" && return 1; }
  done
}

is_clean_roff() { [[ -z $(gzip --decompress --stdout "$1" | groff -man -ww -z 2>&1) ]]; }
make_package() { cpack --config "$(dirname "$headroom")/CPackConfig.cmake" -B "$1" >/dev/null; }

# Quick, and on this machine.
check_install() {
  local prefix=$scratch/prefix depends
  cmake --install "$(dirname "$headroom")" --prefix "$prefix" >/dev/null
  expect "cmake --install puts every file in place" has_its_files "$prefix"
  expect "groff has no warning on the manual page" is_clean_roff "$prefix/share/man/man1/headroom.1.gz"
  expect "shellcheck has none on the completion" \
    shellcheck --shell bash "$prefix/share/bash-completion/completions/headroom"
  make_package "$scratch/quick"
  dpkg-deb --extract "$scratch"/quick/headroom_*.deb "$scratch/unpacked"
  expect "the package has them too" has_its_files "$scratch/unpacked/usr"
  depends=$(dpkg-deb --field "$scratch"/quick/headroom_*.deb Depends)
  expect "it depends on a server and on its libraries: $depends" \
    grep -qP '(?=.*\bpostgresql )(?=.*libpq5)' <<<"$depends"
}

# tuned_as_a_user PROGRAM: the command that does so, for a fresh root.
tuned_as_a_user() {
  echo "cd / && rm -rf /headroom && useradd --create-home user && su - user -c '$1 tune'"
}

expect_tuned() {
  expect "it verified a change" holds root/home/user/headroom-report \
    '.partial == null and any(.findings[]; .in_apply_sql)'
  expect "its page has its charts" grep -q 'Chart\.js v' "$scratch/root/home/user/headroom-report/report.html"
}

# fresh_with FILE: prints a fresh root that also holds FILE, at its top.
fresh_with() {
  local base=$scratch/base-with-${1##*/}
  cp -a "$(fresh_base)" "$base" && cp -a "$1" "$base" && echo "$base"
}

check_package() {
  make_package "$scratch/deb"
  expect "the package installs in a fresh Debian 12, and an ordinary user runs headroom tune" \
    in_fresh_root "$(fresh_with "$scratch"/deb/headroom_*.deb)" "apt-get update &&
      DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends /headroom_*.deb &&
      $(tuned_as_a_user headroom)"
  expect_tuned
}

check_clone() {
  git clone --quiet --bare --no-local . "$scratch/headroom.git"
  expect "a build from a clone installs elsewhere, and runs headroom tune with the clone removed" \
    in_fresh_root "$(fresh_with "$scratch/headroom.git")" "apt-get update &&
      DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends git &&
      cd / && rm -rf /headroom && git clone file:///headroom.git /headroom && cd /headroom &&
      scripts/install-packages && cmake -S . -B build -G Ninja -DHEADROOM_TESTS=OFF &&
      cmake --build build && cmake --install build --prefix /opt/headroom && rm -rf /headroom.git &&
      $(tuned_as_a_user /opt/headroom/bin/headroom)"
  expect "it installed every file" has_its_files "$scratch/root/opt/headroom"
  expect_tuned
}

checks+=(install)
on_request+=(package clone)
