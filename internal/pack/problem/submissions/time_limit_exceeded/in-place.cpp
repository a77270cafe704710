// Wrong: each child takes half of a neighbour's new count, and then many games never end.
#include <algorithm>
#include <iostream>
#include <vector>

int main() {
    int n;
    std::cin >> n;
    std::vector<int> held(n);
    for (int &count : held) std::cin >> count;

    unsigned gifts = 0;
    while (std::count(held.begin(), held.end(), held[0]) < n) {
        for (int i = 0; i < n; i++) held[i] = held[i] / 2 + held[(i + n - 1) % n] / 2;
        for (int &count : held) {
            gifts += count % 2;
            count += count % 2;
        }
    }
    std::cout << gifts << "\n";
}
