/* Included before every program, in any dialect. chanlab defines _GNU_SOURCE, and many programs
   define it too. clang lets a macro that has been pushed be defined again with no warning. */
#pragma push_macro("_GNU_SOURCE")
