"""Nim as a game of your own: take from one heap, and whoever takes the last stone wins."""

from gumption.solve import best_move


class Nim:
    start = 0, (3, 4, 5)

    def player(self, state):
        return state[0]

    def moves(self, state):
        return [(heap, taken + 1) for heap, size in enumerate(state[1]) for taken in range(size)]

    def play(self, state, move):
        (player, heaps), (heap, taken) = state, move
        return 1 - player, (*heaps[:heap], heaps[heap] - taken, *heaps[heap + 1 :])

    def outcome(self, state):
        return None if any(state[1]) else 1 if state[0] else -1


if __name__ == "__main__":
    found = best_move(Nim(), algo="pruning,ordering,alphabeta")
    print(f"{found.status.capitalize()}.", found)
