package mpi;

import io.muster.mpi.core.Contexts;

/** A communicator of two groups. A rank that a call names is one of the other group. */
public final class Intercomm extends Comm {
  Intercomm() {}

  @Override
  Intercomm blank() {
    return new Intercomm();
  }

  @Override
  public Intercomm clone() {
    return (Intercomm) super.clone();
  }

  @Override
  public Intercomm dup() throws MPIException {
    return (Intercomm) super.dup();
  }

  @Override
  public Intercomm iDup() throws MPIException {
    return (Intercomm) super.iDup();
  }

  @Override
  public Intercomm dupWithInfo(Info info) throws MPIException {
    return (Intercomm) super.dupWithInfo(info);
  }

  /** Returns the number of ranks in the other group. */
  public int getRemoteSize() throws MPIException {
    return checked().remoteMembers().size();
  }

  /** Returns the other group. */
  public Group getRemoteGroup() throws MPIException {
    return new Group(checked().remoteMembers());
  }

  /** Collective: returns a communicator of both groups. The one that gives true comes last. */
  public Intracomm merge(boolean high) throws MPIException {
    return construct(new Intracomm(), from -> Contexts.merge(from, high));
  }

  /** Returns a null communicator, since no MPI program has spawned this one. */
  public static Intercomm getParent() throws MPIException {
    return new Intercomm();
  }
}
