/** What a sandboxed process can reach. It may read whatever is not hidden, and has no other network or sockets. */
export interface Confinement {
  writable: readonly string[];
  /** Folders that stay in sight even under what is hidden. */
  readable: readonly string[];
  /** Read-only even in a writable folder. One that is not there can't be created. */
  protected: readonly string[];
  /** @internal Those of them that may be created: that has no effect, or a placeholder would mislead programs. */
  creatable?: readonly string[];
  /** @internal The creatable `.git` folders. Whoever starts the process sees to it that none comes to run code. */
  watchedRepositories?: readonly string[];
  /** @internal Read-only too, since undo has no copy of them. */
  unrecoverable?: readonly string[];
  hidden: readonly string[];
  /** Stands in for the temporary folder. */
  temp: string;
  /** Where tools may keep their caches. */
  cache?: string;
  allowedDomains: readonly string[];
  /** These are left out of the allowed ones. */
  deniedDomains?: readonly string[];
}
