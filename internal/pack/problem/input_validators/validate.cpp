// Exits with 42 if standard input is one valid case in canonical form, and otherwise with 43.
#include <cctype>
#include <cstdio>
#include <cstdlib>

void require(bool holds, const char *rule) {
    if (!holds) {
        std::fprintf(stderr, "invalid input: %s\n", rule);
        std::exit(43);
    }
}

// Reads a number with no leading zero, and the character that must follow it.
int read_number(int low, int high, char after) {
    int c = std::getchar();
    require(std::isdigit(c) && c != '0', "a number must start with a digit from 1 to 9");
    int number = 0;
    for (; std::isdigit(c); c = std::getchar()) {
        number = 10 * number + (c - '0');
        require(number <= high, "a number is too large");
    }
    require(number >= low, "a number is too small");
    require(c == after, "N must stand alone, and then N counts on one line, with single spaces");
    return number;
}

int main() {
    int n = read_number(3, 99, '\n');
    for (int child = 1; child <= n; child++) {
        int count = read_number(2, 1000, child == n ? '\n' : ' ');
        require(count % 2 == 0, "a count is odd");
    }
    require(std::getchar() == EOF, "nothing may follow the counts");
    return 42;
}
