"""Print Lensfun's cameras as the table that the package ships. It needs the `dev` extra.

python scripts/lensfun_table.py > src/facialscd/photo/crop_factors.tsv
"""

import lensfunpy

HEAD = f"""\
# Maker, model, crop factor and, unless it takes any lens, the lengths in mm of those built in.
# From the database of Lensfun (https://lensfun.github.io) in lensfunpy {lensfunpy.__version__}.
# Like it, this table is under CC BY-SA 3.0. scripts/lensfun_table.py writes it.
"""


def table():
    database, rows = lensfunpy.Database(load_common=False), set()
    for camera in database.cameras:
        lenses = {
            f"{lens.min_focal:g}-{lens.max_focal:g}"
            for lens in database.lenses
            if camera.mount in lens.mounts
        }
        is_built_in = camera.mount[:1].islower()  # Lensfun's naming rule for fixed lenses.
        lengths = " ".join(sorted(lenses)) if is_built_in else "any"
        if lengths:
            rows.add(f"{camera.maker}\t{camera.model}\t{camera.crop_factor:.3f}\t{lengths}\n")
    return HEAD + "".join(sorted(rows))


if __name__ == "__main__":
    print(table(), end="")
