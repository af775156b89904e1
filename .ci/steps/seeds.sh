# A seed gives the same campaign with and without optimisation.
transcript() {
    cargo test "$@" -p chartcheck-tests --test search -- --ignored --nocapture print_the_transcript | grep '^transcript'
}
dev=$(transcript)
release=$(transcript --release)
test "$dev" = "$release"
