package io.muster.runtime.exchange;

import io.muster.Communicator;
import io.muster.runtime.data.Footprint;
import io.muster.runtime.data.Span;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The sends and receives of a built exchange, checked against each other. */
public final class ExchangePlan {
  final Transfer[] sends;
  final Transfer[] receives;

  /** For each send that a receive would overwrite, room for a copy. */
  final @Nullable Span[] copies;

  /** One message, to or from {@code peer}. */
  public record Transfer(Span span, int peer, int tag) {}

  public ExchangePlan(List<Transfer> sends, List<Transfer> receives) {
    this.sends = withPeers(sends);
    this.receives = withPeers(receives);
    Footprint written = new Footprint(Stream.of(this.receives).map(Transfer::span).toList());
    if (written.overlapsItself()) {
      throw new IllegalArgumentException("two receives of this exchange write to the same element");
    }
    copies = new Span[this.sends.length];
    for (int i = 0; i < copies.length; i++) {
      Span data = this.sends[i].span();
      copies[i] = written.overlaps(data) ? Span.allocate(data.type(), data.length()) : null;
    }
  }

  private static Transfer[] withPeers(List<Transfer> transfers) {
    return transfers.stream()
        .filter(t -> t.peer() != Communicator.NO_RANK)
        .toArray(Transfer[]::new);
  }

  /** Returns where each message of a run goes. */
  public List<Span> received() {
    return Stream.of(receives).map(Transfer::span).toList();
  }

  public int messages() {
    return sends.length + receives.length;
  }
}
