package io.muster.mpi.core;

import io.muster.mpi.core.Transfer.Started;
import java.util.ArrayList;
import java.util.List;

/**
 * Builds a collective that Muster lacks from plain sends and receives, its <em>legs</em>. They
 * travel on a hidden duplicate of the communicator, so no receive of the program can take them. All
 * members make their collectives in the same order, and messages between two ranks keep their
 * order. So the legs of two calls cannot be mixed up, even with equal tags.
 *
 * <p>Nothing starts before {@link #start}, so a wrong argument leaves nothing under way.
 */
final class Legs {
  private record Leg(Data data, int rank, int tag) {}

  private final List<Leg> receives = new ArrayList<>();
  private final List<Leg> sends = new ArrayList<>();

  Legs send(Data data, int to, int tag) {
    sends.add(new Leg(data, to, tag));
    return this;
  }

  Legs receive(Data into, int from, int tag) {
    receives.add(new Leg(into, from, tag));
    return this;
  }

  Started start(Context hidden) {
    PointToPoint messages = hidden.pointToPoint();
    List<Started> legs = new ArrayList<>();
    receives.forEach(leg -> legs.add(messages.startReceive(leg.data, leg.rank, leg.tag)));
    sends.forEach(
        leg -> legs.add(messages.startSend(leg.data, leg.rank, leg.tag, SendMode.STANDARD)));
    return Joined.of(legs);
  }
}
