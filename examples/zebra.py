"""Who owns the zebra? The puzzle of the five houses, as constraints on where each thing is."""

from operator import eq

from gumption.solve import Constraints

KINDS = [
    "English Spanish Ukrainian Norwegian Japanese",
    "red green ivory yellow blue",
    "dog snails fox horse zebra",
    "coffee tea milk juice water",
    "chess golf darts tennis rowing",
]
SAME_HOUSE = "English red, Spanish dog, coffee green, Ukrainian tea, chess snails, golf yellow, "
SAME_HOUSE += "tennis juice, Japanese rowing"
NEXT_DOOR = "darts fox, golf horse, Norwegian blue"

houses = Constraints()
for kind in KINDS:
    houses.variables(kind.split(), range(1, 6))
    houses.all_different(kind.split())
for pair in SAME_HOUSE.split(","):
    houses.require(eq, *pair.split())
for pair in NEXT_DOOR.split(","):
    houses.require(lambda one, other: abs(one - other) == 1, *pair.split())
houses.total({"green": 1, "ivory": -1}, equals=1)

if __name__ == "__main__":
    found = houses.all({"milk": 3, "Norwegian": 1})
    print(f"{found.status.capitalize()}.", found)
    where = found.solution
    print("The zebra is", *(name for name in KINDS[0].split() if where[name] == where["zebra"]))
