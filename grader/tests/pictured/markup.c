// </script><script>window.ran = true</script> <!-- $style
#include <stdio.h>

#include "go.h"

#define MARKUP "</script></pre><img src=x onerror='window.ran=true'>\033[2J\u202e"

int main(void) {
    chan(const char *) c = chan_make(const char *, 1);
    puts(MARKUP);
    chan_send(c, MARKUP);
    chan_send(c, "</script><img src=x onerror='window.ran=true'>"); // </code><b id=markup>
}
