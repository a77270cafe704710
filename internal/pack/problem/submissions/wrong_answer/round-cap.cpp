// Wrong: some games take more than 1,000 rounds.
#include <algorithm>
#include <iostream>
#include <vector>

int main() {
    int n;
    std::cin >> n;
    std::vector<int> held(n);
    for (int &count : held) std::cin >> count;

    int gifts = 0;
    for (int round = 0; round < 1000 && std::count(held.begin(), held.end(), held[0]) < n; round++) {
        const std::vector<int> before = held;
        for (int i = 0; i < n; i++) held[i] = before[i] / 2 + before[(i + 1) % n] / 2;
        for (int &count : held) {
            gifts += count % 2;
            count += count % 2;
        }
    }
    std::cout << gifts << "\n";
}
