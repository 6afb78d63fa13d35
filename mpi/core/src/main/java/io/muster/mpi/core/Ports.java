package io.muster.mpi.core;

import io.muster.Communicator;
import io.muster.Rank;
import io.muster.Task;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * MPI's ports and published names, among the ranks of one job. A port is no socket: its name holds
 * the rank that opened it and a tag, with which two leaders find each other on a hidden duplicate
 * of the world. Rank 0 keeps the published names, and tasks reach them there. Thread-safe.
 */
public final class Ports {
  private static final Pattern NAME = Pattern.compile("muster-port:(\\d{1,9}):(\\d{1,9})");

  /** The port of each published service. An entry stays until the program unpublishes it. */
  private record Directory(Map<String, String> ports) {
    static Map<String, String> of(Rank rank) {
      return rank.local(Directory.class, () -> new Directory(new ConcurrentHashMap<>())).ports;
    }
  }

  private final Context hidden;
  private final AtomicInteger tags = new AtomicInteger();
  private final Set<String> open = ConcurrentHashMap.newKeySet();

  /** Collective over the world. */
  public Ports(Session session) {
    hidden = Contexts.duplicate(session.world());
  }

  public String open() {
    String name = "muster-port:" + hidden.rank() + ":" + tags.getAndIncrement();
    open.add(name);
    return name;
  }

  public void close(String port) {
    if (!open.remove(port)) {
      throw ErrorClass.PORT.error("this rank has no open port %s", port);
    }
  }

  /** Collective over {@code local} and the group that connects. Only the root uses {@code port}. */
  public Context accept(Context local, @Nullable String port, int root) {
    boolean leader = local.isRoot(root);
    Matcher name =
        share(local, leader && port != null && open.contains(port) ? port : "", root, "open");
    int tag = Integer.parseInt(name.group(2));
    int client = leader ? hidden.pointToPoint().probe(Communicator.ANY_SOURCE, tag).source() : 0;
    return Contexts.connect(local, root, hidden, client, tag);
  }

  /** Collective over {@code local} and the group that accepts. Only the root uses {@code port}. */
  public Context connect(Context local, @Nullable String port, int root) {
    Matcher name =
        share(local, local.isRoot(root) && port != null ? port : "", root, "in this job");
    int server = Integer.parseInt(name.group(1));
    return Contexts.connect(local, root, hidden, server, Integer.parseInt(name.group(2)));
  }

  /**
   * Broadcasts the root's port name and parses it on every member, so that all of them fail if it
   * is wrong.
   */
  private static Matcher share(Context local, String port, int root, String expected) {
    Matcher name = NAME.matcher(local.communicator().broadcastObject(port, root).trim());
    if (!name.matches()) {
      throw ErrorClass.PORT.error("the root has not named a port that is %s", expected);
    }
    return name;
  }

  public void publish(String service, String port) {
    if (!atRankZero(rank -> Directory.of(rank).putIfAbsent(service, port) == null)) {
      throw ErrorClass.SERVICE.error("the service %s is published already", service);
    }
  }

  public void unpublish(String service, String port) {
    if (!atRankZero(rank -> Directory.of(rank).remove(service, port))) {
      throw ErrorClass.SERVICE.error("the service %s is not published at %s", service, port);
    }
  }

  public String lookUp(String service) {
    String port = atRankZero(rank -> Directory.of(rank).getOrDefault(service, ""));
    if (port.isEmpty()) {
      throw ErrorClass.NAME.error("no rank of this job has published the service %s", service);
    }
    return port;
  }

  private <T> T atRankZero(Task<T> task) {
    return hidden.communicator().submit(0, task).await();
  }
}
