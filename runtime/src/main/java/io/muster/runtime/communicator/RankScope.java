package io.muster.runtime.communicator;

import io.muster.runtime.barrier.BarrierOwner;
import io.muster.runtime.data.Pieces;
import io.muster.runtime.event.Result;
import io.muster.runtime.event.Scope;
import io.muster.runtime.event.UnseenFailures;
import io.muster.runtime.group.Incarnation;
import io.muster.runtime.group.Member;
import io.muster.runtime.recovery.Spawner;
import io.muster.runtime.transport.Mailbox;
import io.muster.runtime.transport.Station;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One rank in one run, as its communicators see it. Call it under the lock, except as noted. */
public interface RankScope extends Scope {
  Communicators communicators();

  @Override
  default UnseenFailures unseenFailures() {
    return communicators().unseenFailures;
  }

  Incarnation incarnation();

  /** Returns this rank as a member of its world. */
  Member asMember();

  boolean hasReturned();

  /** Throws if the rank has crashed, so that the calling thread leaves the user's code. */
  void checkAlive();

  Mailbox newMailbox();

  /**
   * Returns the station of a rank, or null unless that rank is in this JVM and has its own lock.
   */
  @Nullable Station stationOf(Incarnation rank);

  String hostOf(int jvm);

  /** Runs user code, so never call it under the lock. Catches whatever the task throws. */
  Result runTask(Endpoint endpoint, Pieces task, List<Result> captured);

  BarrierOwner startOwner(BarrierOwner.Spec spec);

  /** Makes the run wait for a group that may have newcomers. */
  void onGroup(List<Member> group);

  /** The program has dealt with these deaths, so they no longer fail the run. */
  void onHandled(List<Incarnation> dead);

  void onRecovered(List<Incarnation> dead);

  /**
   * Returns the spawner that starts new JVMs, or null if new ranks must live in the surviving JVMs.
   */
  @Nullable Spawner spawner();

  /**
   * Counts a request to the spawner that begins (1) or ends (-1). The run cannot end in between.
   */
  void onLaunch(int change);

  List<Integer> deadJvms();

  /**
   * Prepares a new rank in this JVM, to offer it in a spawn or a repair. The members may decide not
   * to use it.
   */
  RankScope offerRank(boolean freshId);

  /** Starts this offered rank if it is in the group, and tells whether it is. */
  boolean joinIfListed(List<Member> group);

  /**
   * Gives up this offered rank, and declares it dead. Other members may have admitted it already,
   * before the member that offered it died.
   */
  void withdrawOffer();
}
