// Wrong: the gifts do not fit in 16 bits.
#include <algorithm>
#include <iostream>
#include <vector>

int main() {
    int n;
    std::cin >> n;
    std::vector<int> held(n);
    for (int &count : held) std::cin >> count;

    short gifts = 0;
    while (std::count(held.begin(), held.end(), held[0]) < n) {
        const std::vector<int> before = held;
        for (int i = 0; i < n; i++) held[i] = before[i] / 2 + before[(i + 1) % n] / 2;
        for (int &count : held) {
            gifts += count % 2;
            count += count % 2;
        }
    }
    std::cout << gifts << "\n";
}
