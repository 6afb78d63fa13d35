package io.muster.mpi.core;

import io.muster.mpi.core.Transfer.Started;
import java.util.ArrayList;
import java.util.List;

/**
 * The sends and receives that one collective call is made of, where Muster has no such collective.
 * They travel on a hidden duplicate of the communicator, so no receive of the program can take
 * them. Members make their calls in one order, and messages keep theirs, so calls need no numbers.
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
