package io.muster.bootstrap.launcher;

import io.muster.actors.spec.Contact;
import io.muster.bootstrap.control.ToJvm;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Every JVM that the job has had, and what each is told of the others. A JVM hears nothing until
 * the job has formed and it has registered; then it hears all that it missed. Guarded by the {@link
 * Supervisor}'s lock.
 */
final class JvmTable {
  private final List<Jvm> jvms = new ArrayList<>();
  private @Nullable List<Contact> founders;

  Jvm add(AgentProxy agent, List<Integer> rankIds) {
    Jvm jvm = new Jvm(jvms.size(), agent, rankIds);
    jvms.add(jvm);
    return jvm;
  }

  @Nullable Jvm find(int index) {
    return index >= 0 && index < jvms.size() ? jvms.get(index) : null;
  }

  List<Jvm> all() {
    return List.copyOf(jvms);
  }

  List<Jvm> live() {
    List<Jvm> live = new ArrayList<>();
    for (Jvm jvm : jvms) {
      if (!jvm.gone) {
        live.add(jvm);
      }
    }
    return live;
  }

  List<Jvm> liveOn(AgentProxy agent) {
    return live().stream().filter(jvm -> jvm.agent == agent).toList();
  }

  boolean isFormed() {
    return founders != null;
  }

  /**
   * Forms the job once everyone is there. It waits for the spares too, so that they are ready when
   * the program starts.
   */
  void formIfComplete() {
    if (isFormed()
        || !jvms.stream().allMatch(jvm -> jvm.gone ? !jvm.founder : jvm.contact != null)) {
      return;
    }
    founders =
        jvms.stream()
            .filter(jvm -> jvm.founder)
            .map(jvm -> Objects.requireNonNull(jvm.contact))
            .toList();
    live().forEach(this::catchUp);
  }

  void register(Jvm jvm, Contact contact) {
    if (isFormed()) {
      tellAll(new ToJvm.Admit(contact));
      jvm.contact = contact;
      catchUp(jvm);
    } else {
      jvm.contact = contact;
      formIfComplete();
    }
  }

  private void catchUp(Jvm jvm) {
    jvm.send(new ToJvm.Begin(Objects.requireNonNull(founders)));
    for (Jvm other : jvms) {
      if (other.index != jvm.index && !other.founder && other.contact != null) {
        jvm.send(new ToJvm.Admit(other.contact));
      }
      if (other.left || other.gone) {
        jvm.send(endNotice(other));
      }
    }
    if (jvm.assignment != null) {
      jvm.send(new ToJvm.Assign(jvm.assignment));
    }
  }

  /** Tells everyone that a JVM has left, or is gone. */
  void announceEnd(Jvm jvm) {
    if (isFormed()) {
      tellAll(endNotice(jvm));
    }
  }

  private static ToJvm endNotice(Jvm jvm) {
    return jvm.left ? new ToJvm.Withdrawn(jvm.index) : new ToJvm.Dead(jvm.index, jvm.cause());
  }

  private void tellAll(ToJvm message) {
    for (Jvm jvm : jvms) {
      if (jvm.contact != null && !jvm.gone && !jvm.left) {
        jvm.send(message);
      }
    }
  }
}
