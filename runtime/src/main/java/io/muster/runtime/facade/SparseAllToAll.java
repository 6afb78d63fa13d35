package io.muster.runtime.facade;

import io.muster.Communicator;
import io.muster.Slice;
import io.muster.runtime.collective.CollectiveKind;
import io.muster.runtime.collective.Signature;
import io.muster.runtime.collective.Sparse;
import io.muster.runtime.data.ElementType;
import io.muster.runtime.data.Span;
import io.muster.runtime.event.OutOfHeapException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;

/** {@link Communicator#sparseAllToAll}: checks the arguments, and makes room for what will come. */
final class SparseAllToAll {
  private static final CollectiveKind CALL = CollectiveKind.SPARSE_ALL_TO_ALL;

  private SparseAllToAll() {}

  static <A> Map<Integer, A> run(
      CommunicatorFacade comm, Map<Integer, Slice> to, Class<A> arrayType) {
    ElementType type = ElementType.ofArray(Facade.required(arrayType, "arrayType"));
    Sparse exchange = new Sparse(comm.rank(), outgoing(comm, Facade.required(to, "to"), type));
    long signature = Signature.of(CALL, Signature.NO_ROOT, null, type, 0);
    comm.run(new CollectiveCall(CALL, signature, exchange::announce));
    Map<Integer, Span> incoming = allocate(comm, exchange.incomingLengths(), type);
    comm.run(new CollectiveCall(CALL, signature, s -> exchange.move(s, incoming)));
    Map<Integer, A> arrays = new LinkedHashMap<>();
    incoming.forEach((sender, span) -> arrays.put(sender, arrayType.cast(span.array())));
    return arrays;
  }

  private static Map<Integer, Span> outgoing(
      CommunicatorFacade comm, Map<Integer, Slice> to, ElementType type) {
    Map<Integer, Span> outgoing = new TreeMap<>();
    to.forEach(
        (receiver, slice) -> {
          if (Facade.required(receiver, "a destination") != Communicator.NO_RANK) {
            Span data = Facade.span(slice);
            if (data.type() != type) {
              throw new IllegalArgumentException(
                  "the slice for rank %s is of %s, but the arrays of this call are of %s"
                      .formatted(receiver, data.type(), type));
            }
            outgoing.put(comm.member(receiver, "a destination"), data);
          }
        });
    return outgoing;
  }

  private static Map<Integer, Span> allocate(
      CommunicatorFacade comm, Map<Integer, Integer> lengths, ElementType type) {
    Map<Integer, Span> incoming = new LinkedHashMap<>();
    try {
      lengths.forEach((sender, length) -> incoming.put(sender, Span.allocate(type, length)));
      return incoming;
    } catch (OutOfMemoryError e) {
      incoming.clear();
      long bytes = lengths.values().stream().mapToLong(type::bytes).sum();
      OutOfHeapException shortage = new OutOfHeapException("rank " + comm.rankRun.id(), bytes, e);
      // The senders would wait for this member in vain.
      comm.locked(() -> comm.endpoint.revoke(shortage));
      throw shortage;
    }
  }
}
