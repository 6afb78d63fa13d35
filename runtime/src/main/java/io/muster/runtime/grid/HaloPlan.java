package io.muster.runtime.grid;

import io.muster.runtime.collective.Schedule;
import io.muster.runtime.data.Boxes;
import io.muster.runtime.data.Span;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * One rank's part in a halo exchange. It goes one dimension at a time, and a face takes along the
 * ghost cells that earlier dimensions have filled, so edges and corners need no messages of their
 * own.
 *
 * <p>The last dimension goes first. Its faces are single elements a stride apart, which are slow to
 * copy, so they should not also carry ghost cells. The first dimension goes last, when each of its
 * faces is one unbroken run.
 */
public final class HaloPlan {
  /**
   * Each element of a turn may be in a cache line of its own, and this many lines fit a core's
   * cache.
   */
  private static final int ELEMENTS_PER_TURN = 1024;

  private final Span array;
  private final int[] sizes;
  private final int width;
  private final int[] place;
  private final Axis[] axes;
  private final List<Consumer<Schedule>> instructions = new ArrayList<>();
  private final List<Span> received = new ArrayList<>();

  /** Fills ghost cells from this rank's own block. */
  private record Copy(Span from, Span into) {}

  /**
   * Throws {@link io.muster.MismatchException} unless the blocks, one for each rank, fit together.
   */
  public HaloPlan(Topology topology, int rank, Span array, List<HaloBlock> blocks) {
    HaloBlock.checkFit(topology, blocks);
    this.array = array;
    this.sizes = blocks.get(rank).sizes();
    this.width = blocks.get(rank).width();
    this.place = topology.coordinates(rank);
    this.axes = new Axis[sizes.length];
    int[] dimensions = topology.dimensions();
    int[][] lines = new int[sizes.length][];
    for (int d = 0; d < sizes.length; d++) {
      lines[d] = new int[dimensions[d]];
      int[] lengths = new int[dimensions[d]];
      for (int other = 0; other < lengths.length; other++) {
        lines[d][other] = topology.neighbor(rank, d, other - place[d]);
        lengths[other] = blocks.get(lines[d][other]).sizes()[d] - 2 * width;
      }
      axes[d] = new Axis(lengths, width, topology.isPeriodic(d));
    }
    for (int d = sizes.length - 1; d >= 0; d--) {
      plan(d, lines[d]);
    }
  }

  /** Sender and receiver list the segments between them in the same order, which matches them. */
  private void plan(int d, int[] line) {
    List<Copy> copies = new ArrayList<>();
    for (Axis.Segment segment : axes[d].ghostsOf(place[d])) {
      Span into = slab(d, segment.to(), segment.length());
      int owner = line[segment.owner()];
      if (segment.owner() == place[d]) {
        copies.add(new Copy(slab(d, segment.from(), segment.length()), into));
      } else if (into.length() > 0) {
        instructions.add(s -> s.receive(owner, into, 0, into.length()));
        received.add(into);
      }
    }
    for (int other = 0; other < line.length; other++) {
      int peer = line[other];
      for (Axis.Segment segment : axes[d].ghostsOf(other)) {
        if (segment.owner() == place[d] && other != place[d]) {
          Span from = slab(d, segment.from(), segment.length());
          if (from.length() > 0) {
            instructions.add(s -> s.send(peer, from, 0, from.length()));
          }
        }
      }
    }
    planInTurns(copies, d == sizes.length - 1 ? ELEMENTS_PER_TURN : Integer.MAX_VALUE);
    instructions.add(Schedule::await);
  }

  /**
   * Plans the copies so that they take turns. In the last dimension both faces lie at the ends of
   * the rows, so the second copy finds the first one's cache lines still loaded.
   */
  private void planInTurns(List<Copy> copies, int perTurn) {
    int longest = copies.stream().mapToInt(copy -> copy.into.length()).max().orElse(0);
    for (int done = 0; done < longest; done += Math.min(perTurn, longest - done)) {
      for (Copy copy : copies) {
        int at = done;
        int count = Math.min(perTurn, copy.into.length() - at);
        if (count > 0) {
          instructions.add(s -> s.copy(copy.from, at, copy.into, at, count));
        }
      }
    }
  }

  /**
   * Returns some layers across one dimension. They include the ghost cells of the dimensions that
   * have been exchanged before it.
   */
  private Span slab(int across, int start, int length) {
    int[] starts = new int[sizes.length];
    int[] lengths = new int[sizes.length];
    for (int d = 0; d < sizes.length; d++) {
      int before = d > across ? axes[d].ghostsBefore(place[d]) : 0;
      int after = d > across ? axes[d].ghostsAfter(place[d]) : 0;
      starts[d] = d == across ? start : width - before;
      lengths[d] = d == across ? length : before + axes[d].length(place[d]) + after;
    }
    return Boxes.cut(array, sizes, starts, lengths);
  }

  /** Returns where each message of a run goes. */
  public List<Span> received() {
    return received;
  }

  public void writeTo(Schedule schedule) {
    for (int i = 0; i < instructions.size(); i++) {
      instructions.get(i).accept(schedule);
    }
  }
}
