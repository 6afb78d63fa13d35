package io.muster.actors.membership;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/**
 * One JVM of the roster, and how to reach it.
 *
 * @param jvm its index, which no other JVM of the job ever has
 * @param ranks how many ranks it founds the job with; 0 for a spare or a newcomer
 * @param host its host's name, for people
 * @param machine equal for JVMs that can share memory and see each other's processes
 */
public record Contact(
    int jvm,
    int ranks,
    String host,
    String machine,
    long pid,
    String address,
    int linkPort,
    int clusterPort) {

  public void write(DataOutput out) throws IOException {
    out.writeInt(jvm);
    out.writeInt(ranks);
    out.writeUTF(host);
    out.writeUTF(machine);
    out.writeLong(pid);
    out.writeUTF(address);
    out.writeInt(linkPort);
    out.writeInt(clusterPort);
  }

  public static Contact read(DataInput in) throws IOException {
    return new Contact(
        in.readInt(),
        in.readInt(),
        in.readUTF(),
        in.readUTF(),
        in.readLong(),
        in.readUTF(),
        in.readInt(),
        in.readInt());
  }
}
