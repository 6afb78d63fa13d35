package io.muster.actors.spec;

import io.muster.actors.system.ActorSystems;
import io.muster.runtime.control.RecordCodec;
import io.muster.runtime.membership.RosterEntry;
import java.nio.ByteBuffer;

/**
 * One JVM of the roster, and how to reach it.
 *
 * @param jvm its index, which no other JVM of the job ever has
 * @param ranks how many ranks it founds the job with; 0 for a spare or a newcomer
 * @param host its host's name, for people
 * @param machine equal for JVMs that can share memory and see each other's processes
 * @param cores the mask of the cores that it may run on
 * @param linkPort where its peers open their links to it
 * @param contactPort its contact point, or 0 if its host's agent is its cluster member
 */
public record Contact(
    int jvm,
    int ranks,
    String host,
    String machine,
    long pid,
    String cores,
    String address,
    int linkPort,
    int contactPort) {
  private static final RecordCodec RECORDS = new RecordCodec(false);

  /**
   * Returns the contact in a roster's entry. The index comes from the entry, because the JVM wrote
   * its contact before it had one.
   */
  public static Contact of(RosterEntry entry) {
    Contact own =
        RECORDS.decode(ByteBuffer.wrap(entry.contact()).position(Integer.BYTES), Contact.class);
    return new Contact(
        entry.jvm(),
        own.ranks,
        own.host,
        own.machine,
        own.pid,
        own.cores,
        own.address,
        own.linkPort,
        own.contactPort);
  }

  public byte[] toBytes() {
    return RECORDS.encode(0, Contact.class, this);
  }

  /** Returns the {@code address:port} at which other JVMs can ask this one to let them join. */
  public String endpoint() {
    return ActorSystems.bracketed(address) + ":" + contactPort;
  }
}
