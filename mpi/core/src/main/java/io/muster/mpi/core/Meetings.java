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
 * Makes a communicator of some ranks without the other ranks' programs taking part, as MPI's
 * intercommunicators and {@code createGroup} need. Thread-safe.
 *
 * <p>Muster only splits a communicator with all its members. So tasks do the split, on a hidden
 * duplicate of the world:
 *
 * <ol>
 *   <li>Each member draws a ticket and sends it to the first member.
 *   <li>The first member gives the list to rank 0 of the world.
 *   <li>Rank 0 submits a task to every rank, to start when the last meeting's tasks have ended. So
 *       all ranks split in the same order.
 *   <li>A member's task files the new communicator under its ticket, and wakes the member with a
 *       message from itself.
 * </ol>
 */
final class Meetings {
  private static final Slice NOTHING = Slice.of(new int[0]);

  private final Communicator hidden;
  private final AtomicInteger tickets = new AtomicInteger();
  private final Map<Integer, Communicator> made = new ConcurrentHashMap<>();

  /** Only rank 0 uses it. */
  private Event<Void> lastMeeting = Event.all();

  private Meetings(Communicator hidden) {
    this.hidden = hidden;
  }

  /**
   * Collective. Tasks find the result through their rank, even before {@code Init} has returned.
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
    int[] own = {tickets.getAndIncrement() & Integer.MAX_VALUE};
    if (hidden.rank() != worldRanks[0]) {
      hidden.send(Slice.of(own), worldRanks[0], tag);
    } else {
      int[] drawn = new int[worldRanks.length];
      drawn[0] = own[0];
      for (int member = 1; member < drawn.length; member++) {
        hidden.receive(Slice.of(drawn, member, 1), worldRanks[member], tag);
      }
      hidden.submit(0, rank -> of(rank).schedule(worldRanks, drawn)).await();
    }
    hidden.receive(NOTHING, hidden.rank(), own[0]);
    return Objects.requireNonNull(made.remove(own[0]));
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
