package io.muster.runtime.facade;

import io.muster.Communicator;
import io.muster.Exchange;
import io.muster.Grid;
import io.muster.Slice;
import io.muster.runtime.codec.Handle;
import io.muster.runtime.collective.Blocks;
import io.muster.runtime.collective.CollectiveKind;
import io.muster.runtime.collective.Distribution;
import io.muster.runtime.collective.Schedule;
import io.muster.runtime.collective.Signature;
import io.muster.runtime.data.ElementType;
import io.muster.runtime.data.Span;
import io.muster.runtime.grid.HaloBlock;
import io.muster.runtime.grid.HaloPlan;
import io.muster.runtime.grid.Topology;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/** A {@link Grid} in a user's hands. */
final class GridFacade implements Grid, Handle {
  private final CommunicatorFacade communicator;
  private final Topology topology;

  /**
   * Numbers the halos. All members plan their halos in the same order, so they agree on the
   * numbers.
   */
  private final AtomicInteger halos = new AtomicInteger();

  GridFacade(CommunicatorFacade communicator, Topology topology) {
    this.communicator = communicator;
    this.topology = topology;
  }

  @Override
  public Communicator communicator() {
    return communicator;
  }

  @Override
  public int[] dimensions() {
    return topology.dimensions();
  }

  @Override
  public int[] coordinates() {
    return topology.coordinates(communicator.rank());
  }

  @Override
  public int[] coordinates(int rank) {
    return topology.coordinates(communicator.member(rank, "the rank"));
  }

  @Override
  public int rank(int... coordinates) {
    return topology.rank(Facade.required(coordinates, "coordinates"));
  }

  @Override
  public int neighbor(int dimension, int displacement) {
    return topology.neighbor(communicator.rank(), dimension, displacement);
  }

  @Override
  public Grid sub(boolean... keep) {
    Topology sub = topology.sub(Facade.required(keep, "keep"));
    int color = topology.firstOfSub(communicator.rank(), keep);
    return new GridFacade(
        communicator.divide(CollectiveKind.SUB_GRID, Arrays.hashCode(keep), color, 0), sub);
  }

  @Override
  public Exchange halo(Slice array, int[] sizes, int width) {
    Span cells = Facade.span(array).writable();
    int[] own = HaloBlock.checked(topology, cells, Facade.required(sizes, "sizes"), width).encode();
    int[][] all = new int[communicator.size()][own.length];
    Span rows = Span.ofRows(ElementType.INT, all);
    communicator.run(
        new CollectiveCall(
            CollectiveKind.PLAN_HALO,
            Signature.of(CollectiveKind.PLAN_HALO),
            s ->
                Distribution.allGather(
                    s, Span.of(own), rows, Blocks.even(all.length, rows.length()))));
    List<HaloBlock> blocks = Arrays.stream(all).map(HaloBlock::decode).toList();
    HaloPlan plan = new HaloPlan(topology, communicator.rank(), cells, blocks);
    long signature =
        Signature.of(CollectiveKind.HALO, Signature.NO_ROOT, null, null, halos.incrementAndGet());
    return communicator.locked(() -> new Halo(communicator, plan, signature));
  }

  private static final class Halo extends ExchangeFacade<Schedule> {
    private final HaloPlan plan;
    private final long signature;

    Halo(Facade communicator, HaloPlan plan, long signature) {
      super(
          communicator,
          "halo",
          communicator.endpoint.protocols.collectives.messaging(),
          plan.received());
      this.plan = plan;
      this.signature = signature;
    }

    @Override
    Schedule newOperation() {
      return endpoint.protocols.collectives.newSchedule();
    }

    @Override
    void begin(Schedule schedule) {
      plan.writeTo(schedule);
      endpoint.protocols.collectives.start(schedule, signature);
    }
  }

  @Override
  public void close() {
    communicator.close();
  }

  @Override
  public String toString() {
    return "Grid(%s of %s)".formatted(Arrays.toString(coordinates()), topology);
  }
}
