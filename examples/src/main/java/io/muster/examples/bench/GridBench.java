package io.muster.examples.bench;

import io.muster.Communicator;
import io.muster.Exchange;
import io.muster.Grid;
import io.muster.SharedFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.UUID;

/**
 * Halos and shared files of a 3-D array. Each rank has a cube with about the given number of
 * doubles.
 */
final class GridBench {
  private GridBench() {}

  /**
   * Exchanges faces, edges and corners, one cell wide, on a grid that is periodic in every
   * dimension.
   */
  static TimedOperation halo(Communicator world, int length) {
    int edge = edgeOf(length);
    int side = edge + 2;
    Grid grid = world.grid(new int[3], new boolean[] {true, true, true});
    Buffer cells = new Buffer(side * side * side);
    Exchange halo = grid.halo(cells.slice, new int[] {side, side, side}, 1);
    int[] dimensions = grid.dimensions();
    int[] place = grid.coordinates();
    double[] filled = new double[cells.values.length];
    boolean[] ghost = new boolean[filled.length];
    for (int cell = 0; cell < filled.length; cell++) {
      for (int d = 2, rest = cell; d >= 0; d--, rest /= side) {
        int whole = dimensions[d] * edge;
        filled[cell] =
            filled[cell] * whole + 1 + Math.floorMod(place[d] * edge + rest % side - 1, whole);
        ghost[cell] |= rest % side == 0 || rest % side == side - 1;
      }
    }
    return TimedOperation.of(halo::run)
        .checked(
            () -> Arrays.setAll(cells.values, cell -> ghost[cell] ? 0 : filled[cell]),
            () -> cells.expect(cell -> filled[cell]))
        .releasing(grid::close);
  }

  /**
   * Writes the ranks' cubes to one file in rank 0's temporary folder. The cubes lie side by side
   * along one dimension. Along the first dimension, each cube is one stretch of the file. Along the
   * last, the cubes' rows alternate.
   */
  static TimedOperation write(Communicator world, int length, int along) {
    int edge = edgeOf(length);
    Buffer cube = new Buffer(edge * edge * edge);
    long[] shape = {edge, edge, edge};
    long[] start = new long[3];
    shape[along] *= world.size();
    start[along] = (long) world.rank() * edge;
    SharedFiles.Part part = SharedFiles.part(shape, start, new int[] {edge, edge, edge});
    String name =
        Path.of(System.getProperty("java.io.tmpdir"), "muster-bench-" + UUID.randomUUID())
            .toString();
    Path file = Path.of(world.broadcastObject(name, 0));
    return TimedOperation.of(() -> SharedFiles.write(world, file, cube.slice, part))
        .checked(
            () -> cube.fill(world.rank()),
            () -> {
              cube.clear();
              SharedFiles.read(world, file, cube.slice, part);
              cube.expect(i -> Buffer.pattern(world.rank(), i));
            })
        .releasing(() -> delete(file));
  }

  private static void delete(Path file) {
    try {
      Files.deleteIfExists(file);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static int edgeOf(int length) {
    return (int) Math.round(Math.cbrt(length));
  }
}
