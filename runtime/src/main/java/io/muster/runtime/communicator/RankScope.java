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

  /** Unwinds the caller if the rank has crashed. */
  void checkAlive();

  Mailbox newMailbox();

  /** Returns null unless that rank is in this JVM and has a lock of its own. */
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

  /** Returns what starts new JVMs, or null if newcomers must live in the surviving ones. */
  @Nullable Spawner spawner();

  /** A request to the spawner opens (1) or closes (-1). It holds off the end of the run. */
  void onLaunch(int change);

  List<Integer> deadJvms();

  /** Prepares a rank in this JVM for a spawn or a repair, which may yet pass it over. */
  RankScope offerRank(boolean freshId);

  /** Starts this offered rank if the group has it, and tells whether it does. */
  boolean joinIfListed(List<Member> group);

  /** Others may have admitted this offered rank before its sponsor died, so it is declared dead. */
  void withdrawOffer();
}
