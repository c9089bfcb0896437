"""What any program needs: whole files, progress bars and optional libraries."""
