# Prints the regular files under this folder, each ended by a NUL, and follows links if $2 is -L. Unless $1 is empty, git
# may leave out what it ignores, and standard error gets each ignore file's path and text, also ended by NULs.
exec 3>&2 2>/dev/null
command -v find >/dev/null || exit 127

export tell='for file; do printf "%s\0" "$file"; tr -d "\000" <"$file"; printf "\0"; done >&3'
export follow="$2"
walk='exec find $follow "$@" \( -name .git -o -name .hg -o -name .svn -o -name .jj \) -prune -o -type f -print0 \
  \( -name .gitignore -o -name .ignore -o -name .rgignore \) -exec sh -c "$tell" sh {} +'

folder=$PWD
while [ "$1" ] && [ "$folder" ] && [ ! -e "$folder/.git" ]; do
  folder=${folder%/*}
  for file in "$folder/.gitignore" "$folder/.ignore" "$folder/.rgignore"; do
    [ -f "$file" ] && sh -c "$tell" sh "$file"
  done
done

# With no index, git walks the disk as ripgrep does, and names no file that is gone or lies behind a link.
export GIT_INDEX_FILE=/nonexistent/index
if [ "$1" ] && [ "$(git rev-parse --is-inside-work-tree)" = true ] && ! git check-ignore -q --no-index "$PWD/"; then
  { git ls-files -z --others --exclude-standard || printf '\0'; } | xargs -0r printf './%s\0' | xargs -0r sh -c "$walk" sh
else
  sh -c "$walk" sh .
fi
