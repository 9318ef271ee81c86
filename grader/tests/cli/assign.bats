#!/usr/bin/env bats
# An instructor writes a handout, and a student who has no chanlab works in it.

bats_require_minimum_version 1.5.0

setup() {
    kit=$(cd "$BATS_TEST_DIRNAME/../../.." && pwd)
    chanlab="$kit/.venv/bin/chanlab"
    cd "$BATS_TEST_TMPDIR" || return
}

@test "a handout sets itself up with make, and works after it is moved" {
    "$chanlab" new bank
    printf 'title = "Homework"\nsteps = ["bank", "pubsub/3"]\npoints = { bank = 5 }\n' >hw.toml
    run -0 "$chanlab" assign hw.toml --out "home work.zip"
    [[ $output == *"Homework (15 points)"* ]]

    python3 -m zipfile -e "home work.zip" student # which loses the files' modes
    run -0 make -C "student/home work"
    [[ $output == *"Next: read step 3 of labs/09-pubsub/README.md"* ]]
    run -0 make -C "student/home work" hint
    [[ $output == *"Hint 1 of 3"* ]]

    mv "student/home work" moved
    cp solutions/bank/survey.c moved/labs/bank/
    run -0 make -C moved submit
    [[ $output == *"bank/survey.c"*"On the public tests:"*"Score: 5/15."* ]]

    python3 -m zipfile -e moved/submission.zip handed-in
    run -0 "$chanlab" check bank --from handed-in
}

@test "a faulty assignment is a usage error, and writes nothing" {
    printf 'title = "Homework"\nsteps = ["pubsub/9"]\n' >hw.toml
    run -2 "$chanlab" assign hw.toml --out out
    [[ $output == *"hw.toml: in \`steps\`: 09-pubsub has steps 1 to 5"* ]]
    [ ! -e out ]
}
