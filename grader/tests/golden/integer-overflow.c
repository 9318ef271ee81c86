#include <limits.h>

int main(int argc, char **) {
    int total = INT_MAX;
    total += argc;
    return total;
}
