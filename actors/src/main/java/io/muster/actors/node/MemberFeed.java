package io.muster.actors.node;

import io.muster.Job;
import io.muster.Job.Member;
import io.muster.runtime.group.Roster;
import io.muster.runtime.run.Engine;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.IntFunction;

/** Keeps the list of a job's members, and brings each new one to the listeners. Thread-safe. */
final class MemberFeed {
  private static final int MAX_LISTS_BEHIND = 1024;

  private final Engine engine;
  private final IntFunction<String> addresses;
  private final Executor threads;
  private final Consumer<String> warn;
  private final List<Subscriber> subscribers = new ArrayList<>();
  private List<Member> latest = List.of();
  private boolean running = true;

  MemberFeed(
      Engine engine, IntFunction<String> addresses, Executor threads, Consumer<String> warn) {
    this.engine = engine;
    this.addresses = addresses;
    this.threads = threads;
    this.warn = warn;
  }

  /** Call it under the runtime's lock. */
  synchronized void refresh() {
    if (running) {
      Roster roster = engine.roster();
      List<Member> members = new ArrayList<>();
      roster
          .serving()
          .forEach(
              (jvm, ids) ->
                  members.add(
                      new Member(
                          addresses.apply(jvm),
                          ids,
                          jvm == engine.jvm(),
                          roster.isReachable(jvm))));
      members.sort(
          Comparator.comparingInt(
              member -> member.ranks().isEmpty() ? Integer.MAX_VALUE : member.ranks().get(0)));
      publish(List.copyOf(members));
    }
  }

  /** The listeners hear of it only at the {@link #end}, so that they can join afresh. */
  synchronized void onStopping() {
    running = false;
  }

  synchronized void end() {
    publish(List.of());
    subscribers.clear();
  }

  private void publish(List<Member> members) {
    if (!members.equals(latest)) {
      latest = members;
      subscribers.forEach(subscriber -> subscriber.add(members));
    }
  }

  synchronized boolean isRunning() {
    return running;
  }

  synchronized List<Member> members() {
    return running ? latest : List.of();
  }

  Job.Subscription subscribe(Consumer<List<Member>> listener) {
    Subscriber subscriber = new Subscriber(listener);
    List<Member> first;
    synchronized (this) {
      first = latest;
      subscribers.add(subscriber);
    }
    subscriber.deliver(first);
    subscriber.resume();
    return subscriber;
  }

  private final class Subscriber implements Job.Subscription {
    private final Consumer<List<Member>> listener;
    private final ArrayDeque<List<Member>> due = new ArrayDeque<>();

    /** Whether some thread will look at the queue. At first that is the one that subscribes. */
    private boolean delivering = true;

    Subscriber(Consumer<List<Member>> listener) {
      this.listener = listener;
    }

    void add(List<Member> members) {
      if (due.size() == MAX_LISTS_BEHIND) {
        due.remove();
      }
      due.add(members);
      if (!delivering) {
        resume();
      }
    }

    void resume() {
      synchronized (MemberFeed.this) {
        List<Member> next = due.poll();
        delivering = next != null;
        if (next != null) {
          threads.execute(
              () -> {
                deliver(next);
                resume();
              });
        }
      }
    }

    void deliver(List<Member> members) {
      try {
        listener.accept(members);
      } catch (RuntimeException | Error e) {
        warn.accept("a listener of Job.onChange threw " + e);
      }
    }

    @Override
    public void close() {
      synchronized (MemberFeed.this) {
        subscribers.remove(this);
        due.clear();
      }
    }
  }
}
