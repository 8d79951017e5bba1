# Searches the files that standard input names, each ended by a NUL. Not every grep can set a name apart from what
# follows it, so each file's lines come after a heading: a slash, "t" for text or "b" for binary, its name and a NUL.
command -v grep >/dev/null || exit 127
if grep -P '(*UCP)' </dev/null 2>/dev/null; [ $? = 1 ]; then
  export syntax=-P pattern="$perl"
elif [ "$extended" ]; then
  export syntax=-E pattern="$extended"
else
  exit 3
fi
grep $syntax -e "$pattern" </dev/null
[ $? = 1 ] || exit 2

exec xargs -0r -n 500 sh -c '
  hits=$(grep -als $syntax $matching -e "$pattern" -- "$@")
  [ "$hits" ] || exit 0
  for file; do
    case "
$hits
" in *"
$file
"*) ;; *) continue ;; esac
    if [ $(head -c 65536 "$file" 2>/dev/null | tr -dc "\000" | wc -c) = 0 ]; then
      printf "/t%s\0\n" "$file"
      grep -ahs $syntax $matching $showing -e "$pattern" -- "$file"
    else
      printf "/b%s\0\n" "$file"
      grep -acs $syntax $matching -e "$pattern" -- "$file"
    fi
  done
  exit 0
' sh
