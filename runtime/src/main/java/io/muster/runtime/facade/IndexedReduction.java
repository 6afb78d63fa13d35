package io.muster.runtime.facade;

import io.muster.Op;
import io.muster.Slice;
import io.muster.runtime.collective.CollectiveKind;
import io.muster.runtime.collective.Reductions;
import io.muster.runtime.collective.Signature;
import io.muster.runtime.data.Footprint;
import io.muster.runtime.data.Operator;
import io.muster.runtime.data.Reduction;
import io.muster.runtime.data.Span;

/**
 * A minimum or maximum with its index, as two plain reductions: of the values, and then of the
 * indexes of those ranks whose value won.
 */
final class IndexedReduction {
  private static final Reduction LOWEST = Reduction.of(Operator.MIN);

  private IndexedReduction() {}

  static void allReduce(CommunicatorFacade comm, Slice values, long[] indexes, Op op) {
    Span span = Facade.span(values).writable();
    Span places = Span.of(Facade.required(indexes, "indexes"));
    Reduction with = Facade.reduction(op).fitting(span.type());
    if (with.operator() != Operator.MIN && with.operator() != Operator.MAX) {
      throw new IllegalArgumentException("only Op.MIN and Op.MAX have an index, not " + op);
    } else if (indexes.length != span.length()) {
      throw new IllegalArgumentException(
          "there are %s indexes for a slice of %s".formatted(indexes.length, span));
    } else if (Footprint.overlap(places, span)) {
      throw new IllegalArgumentException("the values and their indexes overlap");
    }
    CollectiveKind kind = CollectiveKind.ALL_REDUCE_INDEXED;
    long signature =
        Signature.of(kind, Signature.NO_ROOT, with.operator(), span.type(), span.length());
    Span own = span.toPlain();
    Span best = Span.allocate(span.type(), span.length());
    comm.run(new CollectiveCall(kind, signature, s -> Reductions.allReduce(s, own, best, with)));

    long[] winners = new long[indexes.length];
    for (int i = 0; i < winners.length; i++) {
      winners[i] = own.isSameAt(i, best) ? indexes[i] : Long.MAX_VALUE;
    }
    Span candidates = Span.of(winners);
    comm.run(
        new CollectiveCall(
            kind, signature, s -> Reductions.allReduce(s, candidates, candidates, LOWEST)));
    Span.copy(best, 0, span, 0, span.length());
    System.arraycopy(winners, 0, indexes, 0, winners.length);
  }
}
