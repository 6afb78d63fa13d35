package io.muster.mpi.core;

import io.muster.Communicator;
import io.muster.Event;
import io.muster.Rank;
import io.muster.Slice;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Makes a communicator of some ranks while the other ranks' programs do something else. That is
 * called a <em>meeting</em>. MPI needs it for intercommunicators, {@code createGroup} and {@code
 * iDup}. Thread-safe.
 *
 * <p>Muster's {@code split} needs every rank of a communicator. So background tasks call it in
 * place of the programs, on a hidden duplicate of the world:
 *
 * <ol>
 *   <li>Each member draws a <em>ticket</em>, a number that it has not used before, and sends it to
 *       the first member.
 *   <li>The first member gives the list of tickets to rank 0 of the world.
 *   <li>Rank 0 submits a task to every rank, to start when the last meeting's tasks have ended. So
 *       all ranks split in the same order.
 *   <li>On each member, the task stores the new communicator under that member's ticket. It then
 *       wakes the program with a message to its own rank.
 * </ol>
 */
final class Meetings {
  private static final Slice NOTHING = Slice.of(new int[0]);

  private final Communicator hidden;
  private final AtomicInteger tickets = new AtomicInteger();
  private final Map<Integer, Communicator> made = new ConcurrentHashMap<>();

  /** Completes when the tasks of the latest meeting have ended. Only rank 0 uses it. */
  private Event<Void> lastMeeting = Event.all();

  private Meetings(Communicator hidden) {
    this.hidden = hidden;
  }

  /**
   * Collective: makes this rank's instance. It is kept in {@link Rank#local}, where tasks find it
   * even before {@code Init} has returned.
   */
  static Meetings open(Rank rank) {
    Communicator hidden = rank.world().duplicate();
    return rank.local(Meetings.class, () -> new Meetings(hidden));
  }

  private static Meetings of(Rank inTask) {
    Communicator hidden = inTask.world();
    return inTask.local(Meetings.class, () -> new Meetings(hidden));
  }

  /** Collective over the members, who give the same tag. */
  Communicator meet(Members members, int tag) {
    int[] worldRanks = members.worldRanks();
    int[] own = {draw()};
    if (hidden.rank() != worldRanks[0]) {
      hidden.send(Slice.of(own), worldRanks[0], tag);
    } else {
      int[] drawn = new int[worldRanks.length];
      drawn[0] = own[0];
      for (int member = 1; member < drawn.length; member++) {
        hidden.receive(Slice.of(drawn, member, 1), worldRanks[member], tag);
      }
      call(worldRanks, drawn).await();
    }
    hidden.receive(NOTHING, hidden.rank(), own[0]);
    return collect(own[0]);
  }

  /**
   * Starts a meeting of all members of a communicator. A nonblocking gather on it collects their
   * tickets.
   */
  Event<Communicator> startMeeting(Context from) {
    int[] worldRanks = from.peers().worldRanks();
    int[] own = {draw()};
    int[] drawn = new int[worldRanks.length];
    Event<?> handedIn = from.communicator().gatherAsync(Slice.of(own), Slice.of(drawn), 0);
    if (hidden.rank() == worldRanks[0]) {
      handedIn = handedIn.map(unused -> call(worldRanks, drawn));
    }
    return Event.all(handedIn, hidden.receiveAsync(NOTHING, hidden.rank(), own[0]))
        .map(unused -> collect(own[0]));
  }

  private int draw() {
    return tickets.getAndIncrement() & Integer.MAX_VALUE;
  }

  private Event<Boolean> call(int[] worldRanks, int[] drawn) {
    return hidden.submit(0, rank -> of(rank).schedule(worldRanks, drawn));
  }

  private Communicator collect(int ticket) {
    return Objects.requireNonNull(made.remove(ticket));
  }

  private synchronized boolean schedule(int[] worldRanks, int[] drawn) {
    Members members = new Members(worldRanks);
    List<Event<Boolean>> splits = new ArrayList<>();
    for (int target = 0; target < hidden.size(); target++) {
      int key = members.rankOf(target);
      int ticket = key == Members.NONE ? -1 : drawn[key];
      splits.add(hidden.submit(target, rank -> of(rank).split(key, ticket), lastMeeting));
    }
    lastMeeting = Event.all(splits);
    return true;
  }

  private boolean split(int key, int ticket) {
    Communicator part = hidden.split(key == Members.NONE ? -1 : 0, key);
    if (part != null) {
      made.put(ticket, part);
      hidden.sendAsync(NOTHING, hidden.rank(), ticket);
    }
    return true;
  }
}
