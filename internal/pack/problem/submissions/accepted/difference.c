/* Only the teacher adds candies, so the gifts are the total at the end minus the total at the start.
   The candies go the other way round here, which gives the same answer. */
#include <stdio.h>

static int all_equal(const int *held, int n) {
    for (int i = 1; i < n; i++) {
        if (held[i] != held[0]) return 0;
    }
    return 1;
}

int main(void) {
    int n;
    int held[99];
    int total = 0;
    if (scanf("%d", &n) != 1) return 1;
    for (int i = 0; i < n; i++) {
        if (scanf("%d", &held[i]) != 1) return 1;
        total += held[i];
    }

    while (!all_equal(held, n)) {
        int received = held[n - 1] / 2;
        for (int i = 0; i < n; i++) {
            int half = held[i] / 2;
            held[i] = half + received;
            held[i] += held[i] % 2;
            received = half;
        }
    }
    printf("%d\n", n * held[0] - total);
    return 0;
}
