#!/usr/bin/env bats
# `chanlab grade` as an instructor's shell sees it, on the tests' small course.

# shellcheck source=grader/tests/cli/common.bash
source "$BATS_TEST_DIRNAME/common.bash"

setup() {
    mkdir -p "$BATS_TEST_TMPDIR/my course/class/ada"
    cd "$BATS_TEST_TMPDIR/my course" || return
    PYTHONPATH="$kit/grader/tests" python -c 'import kit; kit.make_course(kit.Path.cwd())'
    cp solutions/01-twice/twice.c class/ada/
}

@test "a folder and an archive are graded, and a second run reuses the results" {
    printf 'title = "Homework 1"\nsteps = ["twice"]\nseed = 7\n' >hw.toml
    mkdir bob
    sed 's/n + n/n + 3/' class/ada/twice.c >bob/twice.c
    tar czf class/bob.tar.gz bob
    run -0 chanlab grade class --assignment hw.toml --out graded
    [[ $output == *"Homework 1: 2 students (2 graded)."*"Ran 2 steps"* ]]
    [ "$(tail -n +2 graded/grades.csv | cut -d, -f1-4 | xargs)" = "ada,8,8,8 bob,4,8,4" ]
    cp -r graded before
    run -0 chanlab grade class --assignment hw.toml --out graded
    [[ $output == *"Ran 0 steps, and reused 2 stored results."* ]]
    diff -r before graded
}

@test "marks by hand are started, read, and reported as a change" {
    run -0 chanlab grade class --lab twice --marks marks.csv --out graded
    [[ $output == *"Made marks.csv"* ]]
    printf 'student,adjust,comment\nada,-1,No comments.\n' >marks.csv
    run -0 chanlab grade class --lab twice --marks marks.csv --out graded
    [[ $output == *"ada: From 8 to 7."* ]]
    printf 'title = "Renamed"\nsteps = ["twice"]\n' >hw.toml
    run -2 chanlab grade class --assignment hw.toml --marks marks.csv --out graded
    run -0 chanlab grade class --assignment hw.toml --marks marks.csv --out graded --same-assignment
    [[ $output == *"Renamed: 1 student"* ]]
}

@test "a terminal gets a progress bar" {
    run -0 script -qec "chanlab grade class --lab twice --out graded" /dev/null
    [[ $output == *"Grading"*"1/1"* ]]
}

@test "somebody's own grades.csv is left alone" {
    mkdir graded
    echo mine >graded/grades.csv
    run -2 chanlab grade class --lab twice --out graded
    [[ $output == *"graded/grades.csv: not as chanlab wrote it"* ]]
    [ "$(ls graded) $(cat graded/grades.csv)" = "grades.csv mine" ]
}

@test "a class with none of the lab's files is not a success" {
    mv class/ada/twice.c class/ada/other.c
    run -1 chanlab grade class --lab twice --out graded
    [[ $output == *"Is this the right lab?"* ]]
}

@test "mistakes in the command say what to do" {
    run -2 chanlab grade class --out graded
    [[ $output == *"either --assignment FILE or --lab LAB"* ]]
    run -2 chanlab grade class --lab twice --out class/graded
    [[ $output == *"Put --out outside class"* ]]
    run -2 chanlab grade class/ada --lab twice --out graded
    [[ $output == *"looks like one student's work"* ]]
    run -2 chanlab grade class/ada/twice.c --lab twice --out graded
    [[ $output == *"is not a zip file"* ]]
    [ ! -e graded ]
}
