package io.muster.mpi.core;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The edges that enter and leave one rank, in a graph that no rank knows in full. */
public record DistributedGraph(
    int size,
    int[] sources,
    int[] sourceWeights,
    int[] destinations,
    int[] destinationWeights,
    boolean weighted)
    implements Topology {

  /** Local: takes this rank's own edges. Null weights mean a graph that has none. */
  public static DistributedGraph adjacent(
      Context context,
      int[] sources,
      int @Nullable [] sourceWeights,
      int[] destinations,
      int @Nullable [] destinationWeights) {
    Arrays.stream(sources).forEach(context::peer);
    Arrays.stream(destinations).forEach(context::peer);
    return new DistributedGraph(
        context.size(),
        sources.clone(),
        weights(sourceWeights, sources.length),
        destinations.clone(),
        weights(destinationWeights, destinations.length),
        sourceWeights != null);
  }

  /**
   * Collective: takes any edges from any rank, and tells each edge to the ranks at its two ends.
   * The next {@code degrees[i]} destinations belong to {@code sources[i]}. Both ends list their
   * edges in the order of the ranks that gave them, so repeated edges pair up.
   */
  public static DistributedGraph collect(
      Context context, int[] sources, int[] degrees, int[] destinations, int @Nullable [] weights) {
    if (degrees.length < sources.length
        || Arrays.stream(degrees, 0, sources.length).anyMatch(degree -> degree < 0)
        || Arrays.stream(degrees, 0, sources.length).asLongStream().sum() > destinations.length) {
      throw ErrorClass.ARG.error("each source needs a degree, and that many destinations");
    }
    int[] given = weights(weights, Arrays.stream(degrees, 0, sources.length).sum());
    List<IntStream.Builder> news =
        Stream.generate(IntStream::builder).limit(context.size()).toList();
    for (int source = 0, edge = 0; source < sources.length; source++) {
      for (int end = edge + degrees[source]; edge < end; edge++) {
        int from = context.peer(sources[source]);
        int to = context.peer(destinations[edge]);
        news.get(from).add(from).add(to).add(given[edge]);
        if (to != from) {
          news.get(to).add(from).add(to).add(given[edge]);
        }
      }
    }
    int[] triples =
        context
            .communicator()
            .allToAllObject(news.stream().map(edges -> edges.build().toArray()).toList())
            .stream()
            .flatMapToInt(Arrays::stream)
            .toArray();
    int rank = context.rank();
    return new DistributedGraph(
        context.size(),
        column(triples, 0, 1, rank),
        column(triples, 2, 1, rank),
        column(triples, 1, 0, rank),
        column(triples, 2, 0, rank),
        weights != null);
  }

  /**
   * The triples are a source, a destination and a weight each. Returns column {@code wanted} of
   * those whose column {@code tested} is {@code rank}.
   */
  private static int[] column(int[] triples, int wanted, int tested, int rank) {
    return IntStream.range(0, triples.length / 3)
        .filter(edge -> triples[3 * edge + tested] == rank)
        .map(edge -> triples[3 * edge + wanted])
        .toArray();
  }

  private static int[] weights(int @Nullable [] given, int edges) {
    if (given == null) {
      return IntStream.generate(() -> 1).limit(edges).toArray();
    } else if (given.length < edges || Arrays.stream(given, 0, edges).anyMatch(w -> w < 0)) {
      throw ErrorClass.ARG.error("each of %s edges needs a weight of 0 or more", edges);
    }
    return Arrays.copyOf(given, edges);
  }
}
