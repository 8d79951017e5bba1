# What a SessionStart hook prints is told to the model.
if [ -f CHANGELOG.md ]; then
  echo "The changelog begins:"
  head -n 12 CHANGELOG.md
fi
