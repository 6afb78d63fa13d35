package io.muster.examples.multigrid;

import io.muster.Exchange;
import io.muster.Grid;
import io.muster.SharedFiles;
import io.muster.Slice;
import io.muster.examples.Block;
import java.nio.file.Path;
import java.util.Arrays;

/**
 * One rank's block of the cube at one resolution, inside a layer of ghost cells. The points are
 * numbered from 1 to {@code intervals - 1} along each edge; 0 and {@code intervals} are the
 * boundary, whose ghost cells stay zero. A coarse point lives with the fine point in its place, so
 * on coarse levels some ranks have none.
 */
final class Level {
  final int intervals;

  /** The solution, the right-hand side and the residual. */
  final double[] u;

  final double[] f;
  final double[] r;
  final Exchange haloOfU;
  final Exchange haloOfR;

  /** How far apart neighbours in x and in y lie in the arrays; in z it is 1. */
  final int dx;

  final int dy;

  private final Grid grid;
  private final int[] first = new int[3];
  private final int[] lengths = new int[3];
  private final int[] sizes = new int[3];

  interface Point {
    void visit(int x, int y, int z, int at);
  }

  /** Collective. The finest level has {@code finest} intervals. */
  Level(Grid grid, int intervals, int finest) {
    this.grid = grid;
    this.intervals = intervals;
    int spacing = finest / intervals;
    for (int d = 0; d < 3; d++) {
      Block fine = Block.of(finest - 1, grid.coordinates()[d], grid.dimensions()[d]);
      first[d] = fine.start() / spacing + 1;
      lengths[d] = fine.end() / spacing + 1 - first[d];
      sizes[d] = lengths[d] + 2;
    }
    dy = sizes[2];
    dx = sizes[1] * dy;
    u = new double[sizes[0] * dx];
    f = new double[u.length];
    r = new double[u.length];
    haloOfU = grid.halo(Slice.of(u), sizes, 1);
    haloOfR = grid.halo(Slice.of(r), sizes, 1);
  }

  /** Returns where a point of this block, or one next to it, lies in the arrays. */
  int at(int x, int y, int z) {
    return (x - first[0] + 1) * dx + (y - first[1] + 1) * dy + z - first[2] + 1;
  }

  void forEach(Point point) {
    for (int x = first[0]; x < first[0] + lengths[0]; x++) {
      for (int y = first[1]; y < first[1] + lengths[1]; y++) {
        for (int z = first[2]; z < first[2] + lengths[2]; z++) {
          point.visit(x, y, z, at(x, y, z));
        }
      }
    }
  }

  /** Collective: writes the solution at all inner points. */
  void write(Path file) {
    long edge = intervals - 1L;
    long[] start = Arrays.stream(first).mapToLong(point -> point - 1L).toArray();
    SharedFiles.write(
        grid.communicator(),
        file,
        Slice.of(u).box(sizes, new int[] {1, 1, 1}, lengths),
        SharedFiles.part(new long[] {edge, edge, edge}, start, lengths));
  }
}
