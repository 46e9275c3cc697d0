package fstype

import (
	"cmp"

	"golang.org/x/sys/unix"
)

// These types are named because file leases work differently on them.
var (
	Overlay = exact("OverlayFS")
	NFS     = Type{Name: "NFS"}
	SMB     = Type{Name: "SMB"}
)

// byMagic is keyed by the number that statfs gives. Those that x/sys has no name for are written out.
var byMagic = map[uint32]Type{
	unix.EXT4_SUPER_MAGIC:      exact("ext4"),
	unix.XFS_SUPER_MAGIC:       exact("XFS"),
	unix.BTRFS_SUPER_MAGIC:     exact("Btrfs"),
	unix.F2FS_SUPER_MAGIC:      exact("F2FS"),
	0x2fc12fc1:                 exact("ZFS"),
	unix.OVERLAYFS_SUPER_MAGIC: Overlay,

	unix.TMPFS_MAGIC:          local("tmpfs"),
	unix.RAMFS_MAGIC:          local("ramfs"),
	unix.BCACHEFS_SUPER_MAGIC: local("bcachefs"),
	unix.ECRYPTFS_SUPER_MAGIC: local("eCryptfs"),
	unix.MSDOS_SUPER_MAGIC:    local("FAT"),
	unix.EXFAT_SUPER_MAGIC:    local("exFAT"),
	0x7366746e:                local("NTFS"),
	unix.SQUASHFS_MAGIC:       local("SquashFS"),
	unix.EROFS_SUPER_MAGIC_V1: local("EROFS"),

	// These are listed only for their names.
	unix.NFS_SUPER_MAGIC:   NFS,
	unix.SMB_SUPER_MAGIC:   SMB,
	unix.SMB2_SUPER_MAGIC:  SMB,
	unix.CIFS_SUPER_MAGIC:  SMB,
	unix.V9FS_MAGIC:        {Name: "9p"},
	unix.FUSE_SUPER_MAGIC:  {Name: "FUSE or virtiofs"},
	unix.CEPH_SUPER_MAGIC:  {Name: "Ceph"},
	unix.AFS_FS_MAGIC:      {Name: "AFS"},
	unix.AFS_SUPER_MAGIC:   {Name: "AFS"},
	unix.OCFS2_SUPER_MAGIC: {Name: "OCFS2"},
	0x01161970:             {Name: "GFS2"},
	0x0bd00bd0:             {Name: "Lustre"},
	0x47504653:             {Name: "GPFS"},
	0x6a656a63:             {Name: "a Docker Desktop mount"},
	0x786f4256:             {Name: "a VirtualBox share"},
	0x7c7c6673:             {Name: "a Parallels share"},
}

func lookup(stat *unix.Statfs_t) Type { return cmp.Or(byMagic[uint32(stat.Type)], unknown) }
