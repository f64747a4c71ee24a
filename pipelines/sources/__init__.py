"""List and read: folders and buckets, tar, zip, video and file lists."""
