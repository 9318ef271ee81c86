// Included before a solution. no_sanitize("undefined") leaves no trace in the IR, so the compiler
// is made to stop at these names, however they were put together. The grader then looks at the
// syntax tree, and compiles without this file if they turn out not to be attributes.
#pragma GCC poison no_sanitize no_sanitize_address no_sanitize_thread no_address_safety_analysis
#pragma GCC poison __no_sanitize__ __no_sanitize_address__ __no_sanitize_thread__
#pragma GCC poison __no_address_safety_analysis__
