// Included before a solution, so that the compiler stops at the name of any attribute that turns a
// sanitizer off, even one that a macro has put together. The grader then looks at the syntax tree,
// and compiles without this file if the word is only a name: see build/attribute_rules.py.
#pragma GCC poison no_sanitize __no_sanitize__
#pragma GCC poison no_sanitize_address __no_sanitize_address__
#pragma GCC poison no_sanitize_thread __no_sanitize_thread__
#pragma GCC poison no_address_safety_analysis __no_address_safety_analysis__
#pragma GCC poison disable_sanitizer_instrumentation __disable_sanitizer_instrumentation__
#pragma GCC poison naked __naked__
