// Wrong: it adds 1 for a round with gifts, not 1 for each gift.
#include <algorithm>
#include <iostream>
#include <vector>

int main() {
    int n;
    std::cin >> n;
    std::vector<int> held(n);
    for (int &count : held) std::cin >> count;

    int gifts = 0;
    while (std::count(held.begin(), held.end(), held[0]) < n) {
        const std::vector<int> before = held;
        for (int i = 0; i < n; i++) held[i] = before[i] / 2 + before[(i + 1) % n] / 2;
        int given = 0;
        for (int &count : held) {
            given += count % 2;
            count += count % 2;
        }
        if (given > 0) gifts++;
    }
    std::cout << gifts << "\n";
}
